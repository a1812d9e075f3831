#pragma once

#include "tests/support/testing.h"

// RapidCheck's adapter needs GoogleTest to come first.
#include <rapidcheck/gtest.h>
