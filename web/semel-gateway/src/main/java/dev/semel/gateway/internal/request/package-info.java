/** The handling of one request, from its route to its response. */
@NullMarked
package dev.semel.gateway.internal.request;

import org.jspecify.annotations.NullMarked;
