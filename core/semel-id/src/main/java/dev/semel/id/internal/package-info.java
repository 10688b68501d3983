/** What the generators share: deadlines, checks of settings, and errors. */
@NullMarked
package dev.semel.id.internal;

import org.jspecify.annotations.NullMarked;
