/** Reads and resolves HTTP records for the command line and the console. */
@NullMarked
package dev.semel.http.internal.admin;

import org.jspecify.annotations.NullMarked;
