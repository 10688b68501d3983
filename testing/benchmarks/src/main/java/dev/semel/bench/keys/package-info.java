/** What the choice of primary key costs a database. */
@NullMarked
package dev.semel.bench.keys;

import org.jspecify.annotations.NullMarked;
