/** Issues and checks the one-time tokens of browser forms. */
@NullMarked
package dev.semel.servlet.internal.form;

import org.jspecify.annotations.NullMarked;
