"""Time every method beside R and beside other Python libraries."""
