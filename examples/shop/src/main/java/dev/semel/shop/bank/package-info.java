/** Stands in for another company's system. It knows nothing of Semel. */
@NullMarked
package dev.semel.shop.bank;

import org.jspecify.annotations.NullMarked;
