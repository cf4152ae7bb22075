team: platform
billed: true
centre: 0412a
