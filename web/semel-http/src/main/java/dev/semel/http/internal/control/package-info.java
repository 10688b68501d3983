/** The routes under {@code /_semel/}, which Semel answers itself. */
@NullMarked
package dev.semel.http.internal.control;

import org.jspecify.annotations.NullMarked;
