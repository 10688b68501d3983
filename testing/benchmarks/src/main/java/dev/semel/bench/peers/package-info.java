/** The libraries that Semel is compared with on a SQL server, each with its table and its stored records. */
@NullMarked
package dev.semel.bench.peers;

import org.jspecify.annotations.NullMarked;
