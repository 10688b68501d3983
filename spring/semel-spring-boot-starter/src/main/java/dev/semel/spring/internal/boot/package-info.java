/** Auto-configuration and its properties. */
@NullMarked
package dev.semel.spring.internal.boot;

import org.jspecify.annotations.NullMarked;
