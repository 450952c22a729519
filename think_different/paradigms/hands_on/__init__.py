"""How the paradigms work once steps may run commands or edit. It is loaded only then."""
