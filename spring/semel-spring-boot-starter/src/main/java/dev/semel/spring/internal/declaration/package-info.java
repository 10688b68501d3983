/** An annotated method as it is declared, and the expressions in its attributes. */
@NullMarked
package dev.semel.spring.internal.declaration;

import org.jspecify.annotations.NullMarked;
