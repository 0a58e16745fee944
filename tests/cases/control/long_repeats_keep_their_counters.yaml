# prints: 0 1
# prints: 5000 5001
buffers:
  total: {type: i64}
  thirds: {type: i64}
  seen: {type: i64}
  mirror: {type: i64, place: host}
nodes:
  - repeat: 3
    as: i
    do:
      - repeat: 4099
        as: j
        do:
          - compute: total += i * j
          - if: j % 3 == 0
            then:
              - compute: thirds += 1
  - repeat: 5001
    as: i
    do:
      - compute: seen += 1
      - compute: mirror += i
      - if: i % 5000 == 0
        then:
          - print: "{i} {seen}"
expect:
  - total == 3 * (4099 * 4098 // 2)
  - thirds == 3 * 1367
  - mirror == 5001 * 5000 // 2
