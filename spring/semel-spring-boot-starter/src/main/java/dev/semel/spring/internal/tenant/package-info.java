/** Tenants, and the databases that a routing data source chooses among. */
@NullMarked
package dev.semel.spring.internal.tenant;

import org.jspecify.annotations.NullMarked;
