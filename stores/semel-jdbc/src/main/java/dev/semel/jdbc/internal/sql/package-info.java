/** Plain JDBC for the other packages: statements, table names, borrowed connections and the meaning of errors. */
@NullMarked
package dev.semel.jdbc.internal.sql;

import org.jspecify.annotations.NullMarked;
