/** MySQL and MariaDB. */
@NullMarked
package dev.semel.jdbc.internal.dialect.mysql;

import org.jspecify.annotations.NullMarked;
