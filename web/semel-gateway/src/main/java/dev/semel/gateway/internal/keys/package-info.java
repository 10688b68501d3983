/** Where each route keeps its keys, and the check that new settings do not hide stored records. */
@NullMarked
package dev.semel.gateway.internal.keys;

import org.jspecify.annotations.NullMarked;
