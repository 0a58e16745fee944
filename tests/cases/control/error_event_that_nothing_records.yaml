# exit: 2
# says: did you mean 'ready'
nodes: [record: ready, wait: redy]
