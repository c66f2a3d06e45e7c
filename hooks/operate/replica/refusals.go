package replica

import (
	"errors"
	"fmt"

	"onceover/hooks/platform/bucket"
)

// Each of these stops the start, and names the way out.

func damaged(from *bucket.Bucket, how string) error {
	return fmt.Errorf("the replica at %s is damaged: %s. Onceover will not start empty over it. "+
		"Bring back an earlier moment with `onceover restore --at TIME`, or use a data folder or backup that you have, "+
		"and serve that with a new path in ONCEOVER_REPLICA_URL", from, how)
}

// unreadable leaves the bucket's own errors as they are, since those say nothing of the files.
func unreadable(from *bucket.Bucket, err error) error {
	if errors.Is(err, bucket.ErrUnavailable) || errors.Is(err, bucket.ErrRefused) {
		return err
	}
	return damaged(from, err.Error())
}

func mismatch(dir string, from *bucket.Bucket, how string) error {
	return fmt.Errorf("the data in %s %s the replica at %s, and Onceover will not replace the replica with it. "+
		"To go on from the replica, move the folder away or serve an empty one. "+
		"To go on from the folder, give ONCEOVER_REPLICA_URL a new path", dir, how, from)
}

func refused(from *bucket.Bucket, err error) error {
	return fmt.Errorf("cannot use the replica at %s: %w. Check ONCEOVER_REPLICA_URL, that the bucket exists, "+
		"and that the keys may list, read, write and delete in it", from, err)
}

func occupied(from *bucket.Bucket, key string) error {
	return fmt.Errorf("%s holds %q and no replica, so Onceover will not start empty there. "+
		"Check ONCEOVER_REPLICA_URL; for a new inbox, give it a path of its own", from, key)
}
