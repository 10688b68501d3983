/** A gateway's admin port: probes, metrics and the console. Start at {@link dev.semel.gateway.Admin}. */
@NullMarked
package dev.semel.gateway.internal.admin;

import org.jspecify.annotations.NullMarked;
