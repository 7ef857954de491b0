"""The local model: fetched once, served by llama.cpp in a child process."""
