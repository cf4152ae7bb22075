pools:
  - size: 3
    spot: yes
