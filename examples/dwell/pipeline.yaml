name: long-stays
description: What stayed in view for a second or more.
nodes:
  decode:
  detect: {inputs: [decode]}
  track: {inputs: [detect]}
  dwell: {inputs: [track], parameters: {at_least_s: 1}}
