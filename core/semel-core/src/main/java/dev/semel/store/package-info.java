/** What a store must offer, and the in-memory store. Applications only pass a store on; store authors start here. */
@NullMarked
package dev.semel.store;

import org.jspecify.annotations.NullMarked;
