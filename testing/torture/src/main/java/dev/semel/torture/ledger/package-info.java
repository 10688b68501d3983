/** What the clients were told and what really happened, and the checks that compare the two. */
@NullMarked
package dev.semel.torture.ledger;

import org.jspecify.annotations.NullMarked;
