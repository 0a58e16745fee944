# exit: 2
# says: Markdown
```yaml
nodes: []
```
