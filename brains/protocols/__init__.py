"""The ways to word a request for a model. One tolerant reader takes the replies of all of them."""
