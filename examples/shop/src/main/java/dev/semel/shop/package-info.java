/** A shop that never takes an order or a payment twice. */
@NullMarked
package dev.semel.shop;

import org.jspecify.annotations.NullMarked;
