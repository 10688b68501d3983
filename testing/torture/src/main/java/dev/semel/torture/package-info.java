/**
 * The fault campaign. One process holds all that must survive to judge a run: the clients, the bank, the ledger and the
 * schedule of faults. {@link dev.semel.torture.Run} ties them together. Semel itself runs only in the nodes.
 */
@NullMarked
package dev.semel.torture;

import org.jspecify.annotations.NullMarked;
