/** The gateway's settings, their checks, and the configuration of each route that follows from them. */
@NullMarked
package dev.semel.gateway.internal.config;

import org.jspecify.annotations.NullMarked;
