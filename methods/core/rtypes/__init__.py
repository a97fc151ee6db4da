"""R's data types, and how pandas' become them."""
