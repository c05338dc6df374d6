#define BOOST_TEST_MODULE mest
#include <boost/test/unit_test.hpp>
