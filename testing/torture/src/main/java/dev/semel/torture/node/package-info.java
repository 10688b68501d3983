/** The processes that are tortured: small services that use Semel through its public API, as an application would. */
@NullMarked
package dev.semel.torture.node;

import org.jspecify.annotations.NullMarked;
