/** {@code semel demo}: a double charge, and the gateway preventing it. */
@NullMarked
package dev.semel.cli.demo;

import org.jspecify.annotations.NullMarked;
