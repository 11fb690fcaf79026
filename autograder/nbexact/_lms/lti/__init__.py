"""LTI 1.3: the protocol by which an LMS opens the course site, lists its class and takes its marks."""
