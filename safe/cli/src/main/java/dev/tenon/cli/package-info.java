/** The {@code tenon} command: one class for each subcommand, and the options and files that they share. */
package dev.tenon.cli;
