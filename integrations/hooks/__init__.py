"""`dhee-hook`: what Dhee does when a host reports an event. The modules in `hosts` translate to and from each host."""
