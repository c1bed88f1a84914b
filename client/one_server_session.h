// The dark matter protocol with one server and the dealer.
#pragma once

#include "client/session.h"

namespace darkmatter {

StatusOr<std::unique_ptr<Session>> NewOneServerSession(const Profile& profile,
                                                       Session::Opening opening);

}  // namespace darkmatter
