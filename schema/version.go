package schema

// Version is this release of simrec, as simrec.h has it too.
const Version = "0.1.0"
