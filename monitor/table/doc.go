// Package table writes a run as text: a listing of what it holds, and its rows
// as CSV or JSON Lines. Memory does not grow with the run, and every number
// reads back as the value that was recorded.
package table
