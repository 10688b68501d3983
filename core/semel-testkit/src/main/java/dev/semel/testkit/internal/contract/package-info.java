/** The tests that make up {@code StoreContract}, in groups. */
@NullMarked
package dev.semel.testkit.internal.contract;

import org.jspecify.annotations.NullMarked;
