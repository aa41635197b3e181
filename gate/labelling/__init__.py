"""People in the loop: blind labelling in a local page or a spreadsheet."""
