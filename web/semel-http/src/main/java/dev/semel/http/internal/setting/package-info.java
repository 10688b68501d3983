/** Parses and checks the text of settings: paths, JSON Pointers and names. */
@NullMarked
package dev.semel.http.internal.setting;

import org.jspecify.annotations.NullMarked;
