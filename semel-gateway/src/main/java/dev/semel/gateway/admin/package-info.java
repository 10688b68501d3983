/** A gateway's admin port: probes, metrics and the console. Start at {@link dev.semel.gateway.admin.Admin}. */
@NullMarked
package dev.semel.gateway.admin;

import org.jspecify.annotations.NullMarked;
