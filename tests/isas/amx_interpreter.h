#pragma once

namespace raglan::test {

/// From now on, each AMX instruction that this CPU cannot run is interpreted in a handler of SIGILL. There is
/// one set of tiles, so only one thread may use them. Any other illegal instruction aborts.
void interpret_amx();

/// How many tile products have been interpreted.
long interpreted_products();

}  // namespace raglan::test
