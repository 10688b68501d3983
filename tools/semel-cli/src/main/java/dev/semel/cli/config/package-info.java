/** Reads a file of settings. An error names the file and the line, and never quotes a value, which may be a secret. */
@NullMarked
package dev.semel.cli.config;

import org.jspecify.annotations.NullMarked;
