/** What the gateway's port and its admin port share. */
@NullMarked
package dev.semel.gateway.internal;

import org.jspecify.annotations.NullMarked;
