/** Writes a report as text, JSON or JUnit XML. */
@NullMarked
package dev.semel.check.internal.report;

import org.jspecify.annotations.NullMarked;
