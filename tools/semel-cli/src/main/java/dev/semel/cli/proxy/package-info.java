/** {@code semel proxy}: runs the gateway. */
@NullMarked
package dev.semel.cli.proxy;

import org.jspecify.annotations.NullMarked;
