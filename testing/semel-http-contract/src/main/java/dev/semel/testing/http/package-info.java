/** The conformance suite for whatever applies Semel's HTTP rules, and the small server and client that it uses. */
@NullMarked
package dev.semel.testing.http;

import org.jspecify.annotations.NullMarked;
