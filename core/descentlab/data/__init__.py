"""Tables, and the data sets that are made from them."""
