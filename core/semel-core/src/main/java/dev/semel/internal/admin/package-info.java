/** Filters, describes and resolves records for the command line and the console, on top of the public API. */
@NullMarked
package dev.semel.internal.admin;

import org.jspecify.annotations.NullMarked;
