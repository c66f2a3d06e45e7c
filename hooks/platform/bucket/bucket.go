// Package bucket reads and writes the objects under one path of an S3-compatible bucket.
package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/feature/s3/manager"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"onceover/hooks/platform/clock"
)

const (
	// answerTime bounds connecting, and the wait for an answer once a request is sent.
	answerTime = 4 * time.Second
	// stallTime ends a transfer in which nothing moves.
	stallTime = time.Minute
)

// Bucket is safe for concurrent use.
type Bucket struct {
	config    Config
	transport *http.Transport
	client    *s3.Client
	uploader  *manager.Uploader
}

// New makes no call. The client has only the keys given, so it never asks a metadata address for others.
func New(config Config) *Bucket {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: dial, MaxIdleConnsPerHost: 64,
		TLSHandshakeTimeout: answerTime, ResponseHeaderTimeout: answerTime, DisableCompression: true}
	options := s3.Options{
		Region: config.Region, UsePathStyle: config.PathStyle, HTTPClient: &http.Client{Transport: transport},
		Credentials: credentials.NewStaticCredentialsProvider(config.KeyID, config.Secret, config.SessionToken),
		Retryer: retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxBackoff, o.RateLimiter = 200*time.Millisecond, ratelimit.None
		}),
		// Few servers other than Amazon's know its newer checksums.
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
		// A 100-continue would add a round trip to each large upload.
		ContinueHeaderThresholdBytes: -1,
	}
	if config.Endpoint != "" {
		options.BaseEndpoint = &config.Endpoint
	}
	client := s3.New(options)
	uploader := manager.NewUploader(client, func(u *manager.Uploader) {
		u.Concurrency, u.RequestChecksumCalculation = 2, aws.RequestChecksumCalculationWhenRequired
	})
	return &Bucket{config: config, transport: transport, client: client, uploader: uploader}
}

// Close ends the idle connections.
func (b *Bucket) Close() { b.transport.CloseIdleConnections() }

func (b *Bucket) String() string { return b.config.String() }

func (b *Bucket) path(key string) *string {
	return new(strings.TrimPrefix(b.config.Prefix+"/"+key, "/"))
}

// Object describes one.
type Object struct {
	Key      string
	Size     int64
	Modified time.Time
	// Version and Age come only with the content. Age goes by the bucket's own clock, in whole seconds.
	Version string
	Age     time.Duration
}

// If is the condition of a write. The zero If always holds.
type If struct {
	Absent  bool
	Version string
}

// Put writes an object of any size, and returns its version. It is [ErrConflict] if the condition does not hold.
// After any error the object may have been written all the same.
func (b *Bucket) Put(ctx context.Context, key string, content io.Reader, only If) (version string, err error) {
	input := &s3.PutObjectInput{Bucket: &b.config.Name, Key: b.path(key), Body: content}
	if only.Absent {
		input.IfNoneMatch = new("*")
	}
	if only.Version != "" {
		input.IfMatch = &only.Version
	}
	output, err := b.uploader.Upload(ctx, input)
	if err != nil {
		return "", explain(err)
	}
	return aws.ToString(output.ETag), nil
}

// Open reads an object. span is an HTTP range such as "bytes=0-99", or empty for all of it.
func (b *Bucket) Open(ctx context.Context, key, span string) (io.ReadCloser, Object, error) {
	input := &s3.GetObjectInput{Bucket: &b.config.Name, Key: b.path(key)}
	if span != "" {
		input.Range = &span
	}
	output, err := b.client.GetObject(ctx, input)
	if err != nil {
		return nil, Object{}, explain(err)
	}
	object := Object{Key: key, Size: aws.ToInt64(output.ContentLength), Modified: aws.ToTime(output.LastModified),
		Version: aws.ToString(output.ETag)}
	if now, told := middleware.GetServerTime(output.ResultMetadata); told && !object.Modified.IsZero() {
		object.Age = now.Sub(object.Modified)
	}
	content := &download{ReadCloser: output.Body}
	if span == "" {
		content.resume = func(offset int64) (io.ReadCloser, error) {
			input.Range, input.IfMatch = new(fmt.Sprintf("bytes=%d-", offset)), output.ETag
			rest, err := b.client.GetObject(ctx, input)
			if err != nil {
				return nil, explain(err)
			}
			return rest.Body, nil
		}
	}
	return content, object, nil
}

// download goes on where a transfer broke off, since servers end one that is not read for a while.
type download struct {
	io.ReadCloser
	resume func(offset int64) (io.ReadCloser, error) // nil for a range
	// resumed is the offset at which the transfer last began. One that breaks there again has failed.
	offset, resumed int64
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	d.offset += int64(n)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	if d.resume == nil || d.offset == d.resumed {
		return n, explain(err)
	}
	rest, err := d.resume(d.offset)
	if err == nil {
		d.Close()
		d.ReadCloser, d.resumed = rest, d.offset
	}
	return n, err
}

// Get reads all of an object.
func (b *Bucket) Get(ctx context.Context, key string) ([]byte, Object, error) {
	body, object, err := b.Open(ctx, key, "")
	if err != nil {
		return nil, object, err
	}
	defer body.Close()
	content := make([]byte, max(0, object.Size))
	_, err = io.ReadFull(body, content)
	return content, object, err
}

// List returns the objects whose keys begin with prefix, in the order of their keys. It stops once it has enough;
// 0 means all.
func (b *Bucket) List(ctx context.Context, prefix string, enough int) (objects []Object, err error) {
	pages := s3.NewListObjectsV2Paginator(b.client, &s3.ListObjectsV2Input{Bucket: &b.config.Name, Prefix: b.path(prefix)})
	for pages.HasMorePages() && (enough == 0 || len(objects) < enough) {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, explain(err)
		}
		for _, o := range page.Contents {
			key := strings.TrimPrefix(aws.ToString(o.Key), *b.path(""))
			objects = append(objects, Object{Key: key, Size: aws.ToInt64(o.Size), Modified: aws.ToTime(o.LastModified)})
		}
	}
	return objects, nil
}

// Delete removes one object. Asked to delete many in one call, some servers report success and keep them.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.config.Name, Key: b.path(key)})
	return explain(err)
}

// AbortUploads deletes the parts of the uploads that began before a time and never ended, as a kill leaves them.
func (b *Bucket) AbortUploads(ctx context.Context, before time.Time) error {
	under := &s3.ListMultipartUploadsInput{Bucket: &b.config.Name, Prefix: b.path("")}
	list, err := b.client.ListMultipartUploads(ctx, under)
	if err != nil {
		return explain(err)
	}
	for _, upload := range list.Uploads {
		if aws.ToTime(upload.Initiated).Before(before) {
			input := &s3.AbortMultipartUploadInput{Bucket: &b.config.Name, Key: upload.Key, UploadId: upload.UploadId}
			if _, err := b.client.AbortMultipartUpload(ctx, input); err != nil {
				return explain(err)
			}
		}
	}
	return nil
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: answerTime}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return impatient{conn}, nil
}

// impatient is a connection that fails once nothing has moved for stallTime.
type impatient struct{ net.Conn }

func (c impatient) Read(p []byte) (int, error) {
	_ = c.SetDeadline(clock.Deadline(stallTime)) // the read reports a closed connection
	return c.Conn.Read(p)
}

func (c impatient) Write(p []byte) (int, error) {
	_ = c.SetDeadline(clock.Deadline(stallTime)) // as above
	return c.Conn.Write(p)
}
