/** Refers to optional libraries by name, for all the starter's packages. */
@NullMarked
package dev.semel.spring.internal;

import org.jspecify.annotations.NullMarked;
