package diagnose

import "time"

// NearOutage is how close an outage must be to a first delivery to explain its repeat.
const NearOutage = 15 * time.Second
