/** The servlet filter and form tokens in Tomcat. */
@NullMarked
package dev.semel.bench.filter;

import org.jspecify.annotations.NullMarked;
